import type { Refusal } from "../api/types";

/** Why a request gave nothing. The message is for the user. */
export interface Trouble {
  code: Refusal["code"] | "unreachable" | "outdated";
  message: string;
}

export class Failure extends Error implements Trouble {
  constructor(
    readonly code: Trouble["code"],
    message: string,
  ) {
    super(message);
  }
}

export const troubleOf = (error: unknown): Trouble => ({
  code: error instanceof Failure ? error.code : "failed",
  message: error instanceof Error ? error.message : String(error),
});
