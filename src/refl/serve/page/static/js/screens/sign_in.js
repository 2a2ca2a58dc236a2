// What stands before the review: asking for a key, or for a new link.

import * as api from "../lib/api.js";
import { keep } from "../lib/credential.js";
import { fill, h, prose } from "../lib/dom.js";
import { brand, labelled, saying } from "../parts/controls.js";

const PROBLEMS = {
  unauthorized: "That key is wrong, or was revoked.",
  forbidden: "That is an agent’s key. Reviewing takes a reviewer’s.",
};

export function keyForm(news, onSignIn) {
  const field = h("input.field", {
    type: "password",
    name: "key",
    required: true,
    autofocus: true,
    autocomplete: "current-password",
  });
  const lasting = h("input", { type: "checkbox" });
  const problem = h("div", { role: "alert" }, news && saying(news, "warning"));

  async function onsubmit(event) {
    event.preventDefault();
    const token = field.value.trim();
    try {
      // A header cannot carry other characters, and the browser would report that as no connection.
      if (!/^[!-~]+$/.test(token)) throw new api.Failure({ error: "unauthorized" });
      await api.getWith(token, "v1/review/overview");
    } catch (error) {
      fill(problem, saying(PROBLEMS[error.code] ?? api.explained(error), "bad"));
      return field.select();
    }
    keep(token, lasting.checked);
    onSignIn();
  }

  return h(
    "form.sign-in",
    { onsubmit },
    brand(),
    h("h1", "Sign in to review"),
    problem,
    !isSecureContext &&
      saying(
        "This connection is not encrypted, so others on the network can read your key.",
        "warning",
      ),
    labelled("Reviewer’s key", field),
    h("label.choice", lasting, "Stay signed in on this device"),
    h("button.button.primary", "Sign in"),
    h(
      "p.small.quiet",
      "Whoever runs this server can make you one: ",
      h("code", "refl keys add NAME --role reviewer"),
    ),
  );
}

export function linkNeeded(news) {
  return h(
    "div.sign-in",
    brand(),
    h("h1", "Open the link from your terminal"),
    news && h("div", { role: "alert" }, saying(news, "warning")),
    h(
      "p.quiet",
      prose("A link works once. For another, press Enter where `refl review --web` is running."),
    ),
  );
}
