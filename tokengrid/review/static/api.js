// Calls to the server, which reads every value and runs every check.

const token = new URLSearchParams(location.search).get("token");
const KEPT_PICTURES = 8;
const pictures = new Map();

/** The server did not do it. `choices` are the meanings of a text that has several. */
export class Refusal extends Error {
  constructor(message, choices = []) {
    super(message);
    this.choices = choices;
  }
}

export const overview = () => json("invoices");
export const form = (id) => json(`invoices/${id}`);
export const act = (id, revision, action) => json(`invoices/${id}`, { revision, action });
export const words = (id, page) => json(`invoices/${id}/pages/${page}/words`);
export const exportAs = (format) => json("exports", { format });
export const exported = (id) => blob(`exports/${id}`);

/** The picture of a page, or null if the file has none. The last few are kept. */
export function picture(id, page, large = false) {
  const path = `invoices/${id}/pages/${page}/picture${large ? "?large" : ""}`;
  if (!pictures.has(path)) {
    const coming = blob(path);
    coming.catch(() => pictures.delete(path));
    pictures.set(path, coming);
    if (pictures.size > KEPT_PICTURES) pictures.delete(pictures.keys().next().value);
  }
  return pictures.get(path);
}

async function json(path, body) {
  return (await call(path, body)).json();
}

async function blob(path) {
  const response = await call(path);
  return response.status === 204 ? null : response.blob();
}

async function call(path, body) {
  const request = body ? { method: "POST", body: JSON.stringify(body) } : {};
  let response;
  try {
    response = await fetch(`/api/${path}`, { ...request, headers: { "X-Token": token } });
  } catch {
    throw new Refusal("The review tool has stopped. Start it again, and open its new address.");
  }
  if (response.ok) return response;
  if (response.status !== 422) throw new Refusal(await response.text());
  const { message, choices } = await response.json();
  throw new Refusal(message, choices);
}
