"""Everything that makes a model: data, labels, training and evaluation."""
