"""From files and folders to finished outcomes, and the record of such a run."""
