// Accounts as people type them. It agrees with games/accounts.py.
import { isUserName, parseAddress } from "../../shared/addresses";

const CHESS_COM = [/^(.+)@chess\.com$/i, /^(?:https?:\/\/)?(?:www\.)?chess\.com(?:\/[\w-]{2,5})?\/member\/([^/?#]+)/i];

/** The id of the account that a name or a profile's address means: `Ann` on Lichess, or `Ann@chess.com`. */
export function accountId(typed: string): string | undefined {
  const elsewhere = CHESS_COM.map((pattern) => pattern.exec(typed.trim())?.[1]).find(Boolean);
  const address = parseAddress(typed);
  const name = elsewhere ?? (address?.kind === "user" ? address.id : typed.trim().replace(/^@/, ""));
  return name && isUserName(name) ? name + (elsewhere ? "@chess.com" : "") : undefined;
}
