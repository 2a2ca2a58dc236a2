// Numbers and times as people read them.

export const number = (value) => value.toLocaleString("en");

export const count = (value, noun, plural = `${noun}s`) =>
  `${number(value)} ${value === 1 ? noun : plural}`;

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function short(text, most) {
  const characters = [...text.replace(/\s+/g, " ")];
  return characters.slice(0, most).join("") + (characters.length > most ? "…" : "");
}

/** Without the address that git keeps after it. */
export const person = (identity) => identity.split(" <")[0];

export function ago(time) {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  if (seconds > 30 * 86400) return new Date(time).toLocaleDateString("en", { dateStyle: "medium" });
  const units = Object.entries({ day: 86400, hour: 3600, minute: 60 });
  const [unit, size] = units.find(([, size]) => seconds >= size) ?? [];
  return unit ? `${count(Math.floor(seconds / size), unit)} ago` : "just now";
}
