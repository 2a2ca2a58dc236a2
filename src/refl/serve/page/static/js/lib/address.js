// `#/queue/ID?q=words`: where the reviewer is. After the `#`, it reaches no server's log.

export function current() {
  const [path, ...query] = location.hash.replace(/^#\/?/, "").split("?");
  const [screen, id = ""] = path.split("/");
  const filters = Object.fromEntries(new URLSearchParams(query.join("?")));
  // An id goes into requests' paths, where a crafted link must not be able to put anything else.
  return { screen: screen || "queue", id: id.replace(/\W/g, ""), filters };
}

export const to = (screen, id = "", filters = {}) =>
  `#/${screen}${id ? `/${id}` : ""}${query(filters)}`;

/** A list gives its key once for each value. Empty values are left out. */
export function query(values) {
  const pairs = Object.entries(values).flatMap(([key, value]) =>
    [value].flat().map((each) => [key, each]),
  );
  const text = String(new URLSearchParams(pairs.filter(([, value]) => value || value === 0)));
  return text ? `?${text}` : "";
}

export function go(address) {
  location.hash = address;
}

/** For a step that the back button should not stop at. */
export function replace(address) {
  history.replaceState(null, "", address);
  dispatchEvent(new HashChangeEvent("hashchange"));
}
