// Small pieces that several views share.
import type { ComponentChildren } from "preact";
import type { Claims, Level, StyleMatch } from "../../../api/types";
import { percent } from "../../../shared/words";
import { ask, type Trouble } from "../../messages";
import type { Settings } from "../../settings";

export interface ViewProps {
  claims: Claims;
  settings: Settings;
  /** The panel is open, in a tab that can be seen. */
  shown: boolean;
}

export const OptionsButton = (props: { class: string; children: ComponentChildren }) => (
  <button type="button" {...props} onClick={() => ask("openOptions")} />
);

export const Notice = ({ message, signIn }: { message: string; signIn?: boolean }) => (
  <p class="notice" role="status">
    {message} {signIn && <OptionsButton class="link">Go to sign-in</OptionsButton>}
  </p>
);

/** Why there is nothing to show yet. */
export const Pending = ({ trouble, otherwise }: { trouble?: Trouble; otherwise: string }) => (
  <Notice message={trouble?.message ?? otherwise} signIn={trouble?.code === "sign_in"} />
);

const share = (fraction: number) => `${100 * Math.min(Math.max(fraction, 0), 1)}%`;

export const Bar = ({ to, from = 0 }: { to: number; from?: number }) => (
  <span class="bar" aria-hidden="true">
    <span style={{ left: share(from), right: share(1 - to) }} />
  </span>
);

export const LevelRange = ({ level }: { level: Level }) => (
  <span class="level" title="The rating that best explains the moves, with an 80% interval">
    level <b>{level.rating}</b>{" "}
    <span class="dim">
      ({level.low}–{level.high})
    </span>
  </span>
);

/** "Plays like" is kept for a match that rests on several games. */
export const isSure = (style?: StyleMatch) => style?.sureness === "a fair guess" || style?.sureness === "likely";

export const stability = (style: StyleMatch) =>
  `${percent(style.confidence)} of first matches made from this much play stay in the top three on other games.`;
