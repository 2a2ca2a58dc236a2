// Requests. Their paths are relative, so that a proxy can serve refl under a prefix.

import { query } from "./address.js";
import { credential } from "./credential.js";

/** Tells of "reached", "unreached" and "refused", which concern the whole page. */
export const connection = new EventTarget();

export class Failure extends Error {
  constructor({ error, message, next_step: nextStep }) {
    super(message);
    Object.assign(this, { code: error, nextStep });
  }
}

export const explained = (error) => [error.message, error.nextStep].filter(Boolean).join(" ");

export async function get(path, values = {}, signal = null) {
  return (await request(path + query(values), { signal })).data;
}

/** For trying a key that is not kept yet. */
export const getWith = (token, path) => request(path, { token });

export async function post(path, body = {}, options = {}) {
  return (await request(path, { method: "POST", body: JSON.stringify(body), ...options })).data;
}

/** One page of a list, with the cursor of the next if there is one, and the total if it is known. */
export async function page(path, values, signal) {
  const { data, headers } = await request(path + query(values), { signal });
  const link = headers.get("Link")?.match(/<([^>]*)>; rel="next"/)?.[1];
  const total = headers.get("X-Total-Count");
  return {
    items: data,
    after: link ? new URL(link, location).searchParams.get("after") : null,
    total: total === null ? null : Number(total),
  };
}

async function request(path, { token = credential(), ...options }) {
  const headers = { "Content-Type": "application/json" };
  if (token) headers.Authorization = `Bearer ${token}`;
  let response, data;
  try {
    response = await fetch(path, { ...options, headers, cache: "no-store" });
    data = await response.json(); // a proxy's own error page is no JSON
  } catch (error) {
    if (error.name === "AbortError") throw error;
    connection.dispatchEvent(new Event("unreached"));
    throw new Failure({
      error: "unreached",
      message: "refl is not answering.",
      next_step: options.method
        ? "Once it is back, check whether this went through."
        : "Check that it is still running.",
    });
  }
  connection.dispatchEvent(new Event("reached"));
  if (response.ok) return { data, headers: response.headers };
  if (response.status === 401 && token === credential())
    connection.dispatchEvent(new Event("refused"));
  throw new Failure({ message: `The server answered ${response.status}.`, ...data });
}
