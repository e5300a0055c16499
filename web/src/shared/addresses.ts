// Reads the addresses of Lichess's pages. It agrees with games/lichess/addresses.py on tests/lichess_addresses.json.

export interface Address {
  /** "game" does not prove that there is one: a challenge has the address of the game that it may become. */
  kind: "game" | "user" | "arena" | "swiss" | "round" | "broadcast" | "study" | "tv" | "analysis";
  id?: string;
  chapter?: string;
  colour?: string;
  pov?: string;
  /** A player's own link. Its last four characters are a secret, which never leaves this file. */
  private?: true;
}

const ID = "[A-Za-z0-9]{8}";
const NAME = "[A-Za-z0-9][\\w-]{1,29}";
// Pages whose names happen to have the form of an id.
const NOT_A_PAGE =
  "(?!(?:analysis|training|practice|streamer|coaching|insights|tutorial|variants|password|features|timeline" +
  "|calendar|featured|verify-title)(?:/|$))";
const CHAPTER = `(?:/(?<chapter>${ID})|/\\w+)?`;
const PATHS: [Address["kind"], string][] = [
  ["tv", "/(?:tv|games)(?!/search$)(?:/(?<id>\\w+))?"],
  ["analysis", "/analysis(?:/.*)?"],
  ["user", `/@/(?<id>${NAME})(?:/.*)?`],
  ["arena", `/tournament/${NOT_A_PAGE}(?<id>${ID})`],
  ["swiss", `/swiss/(?<id>${ID})`],
  ["study", `/study/(?<id>${ID})${CHAPTER}`],
  ["round", `/broadcast/[^/]+/[^/]+/(?<id>${ID})${CHAPTER}`],
  ["broadcast", `/broadcast/(?!by/)[^/]+/(?<id>${ID})`],
  [
    "game",
    `(?:/embed)?(?:/game(?:/export)?)?/${NOT_A_PAGE}(?<id>${ID})(?<secret>[\\w-]{4})?` +
      "(?:/(?<colour>white|black))?(?:/analysis)?",
  ],
];
const LICHESS = /^(?:https?:\/\/)?(?:\w+\.)?lichess\.org(?::\d+)?(\/[^?#]*)(?:\?([^#]*))?(?:#.*)?$/i;

const whole = (pattern: string, text: string) => new RegExp(`^${pattern}$`).exec(text);

export const isUserName = (text: string) => whole(NAME, text) !== null;

/** The page that an address on lichess.org leads to, or null for any other text. */
export function parseAddress(text: string): Address | null {
  const [, rawPath = "", query] = LICHESS.exec(text.trim()) ?? [];
  const path = rawPath.replace(/^\/%40/, "/@").replace(/\/$/, "");
  for (const [kind, pattern] of PATHS) {
    const match = whole(pattern, path);
    if (!match) continue;
    const { secret, ...parts } = match.groups ?? {};
    const pov = new URLSearchParams(query).get("pov") ?? "";
    return { kind, ...parts, ...(secret && { private: true }), ...(kind === "game" && isUserName(pov) && { pov }) };
  }
  return null;
}
