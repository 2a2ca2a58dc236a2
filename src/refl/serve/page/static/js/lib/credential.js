// The key, or the token that a link was exchanged for.
//
// It is in the browser's storage and not in a cookie. Storage belongs to one host and one port,
// while a cookie would be sent to every other server on this machine.

const NAME = "refl.credential";

let held = null; // for a browser that blocks storage

export function credential() {
  return held ?? stored(() => sessionStorage.getItem(NAME) ?? localStorage.getItem(NAME));
}

/** Unless it is `lasting`, it goes with the tab. */
export function keep(token, lasting) {
  forget();
  try {
    (lasting ? localStorage : sessionStorage).setItem(NAME, token);
  } catch {
    held = token;
  }
}

export function forget() {
  held = null;
  stored(() => [sessionStorage, localStorage].forEach((storage) => storage.removeItem(NAME)));
}

/** The result of using storage, or null where that is blocked. */
export function stored(use) {
  try {
    return use();
  } catch {
    return null;
  }
}
