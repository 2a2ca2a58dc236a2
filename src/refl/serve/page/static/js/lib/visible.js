// The twin of `visible_lines` in refl/text.py. A test holds the two equal for every character.

const UNSEEN = new RegExp(
  "(?![\\n\\t])[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Co}\\p{Zl}\\p{Zp}]" +
    "|[\\u034f\\u115f\\u1160\\u17b4\\u17b5\\u180b-\\u180f\\u3164\\uffa0\\ufe00-\\ufe0d\\u{e0000}-\\u{e0fff}]" +
    "|(?<=[\\x00-\\x7f\\ufe0e\\ufe0f])[\\ufe0e\\ufe0f]",
  "gu",
);

/** Spell out control, bidi and zero-width characters, so that text cannot hide or reorder. */
export const visible = (text) => text.replace(UNSEEN, spelled);

function spelled(character) {
  if (character === "\r") return "\\r";
  const point = character.codePointAt(0);
  const [letter, digits] = point < 0x100 ? ["x", 2] : point < 0x10000 ? ["u", 4] : ["U", 8];
  return `\\${letter}${point.toString(16).padStart(digits, "0")}`;
}
