// Small pieces that the panel's views share.
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import type { Claims } from "../../../api/types";
import type { Trouble } from "../../../shared/trouble";
import { ask } from "../../messages";
import type { Settings } from "../../settings";
import type { MainBoard } from "../lichess/board";
import type { Line } from "../lichess/line";

export interface ViewProps {
  claims: Claims;
  settings: Settings;
  /** The panel is open, in a tab that can be seen. */
  shown: boolean;
}

export interface BoardProps extends ViewProps {
  board: MainBoard | null;
  /** Null on a page that has no such move list, or until it has been read. */
  line: Line | null;
  setCleared: (cleared: boolean) => void;
}

/** Passes on whether the panel may use the board's column. While that is not known, the panel stays where it is. */
export function useCleared(cleared: boolean | undefined, setCleared: BoardProps["setCleared"]) {
  useEffect(() => {
    if (cleared !== undefined) setCleared(cleared);
  }, [cleared]);
}

export const OptionsButton = (props: { class: string; children: ComponentChildren }) => (
  <button type="button" {...props} onClick={() => ask("openOptions")} />
);

export const Notice = ({ message, signIn }: { message: string; signIn?: boolean }) => (
  <p class="notice" role="status">
    {message} {signIn && <OptionsButton class="link">Go to sign-in</OptionsButton>}
  </p>
);

export const Unreadable = ({ part }: { part: string }) => (
  <Notice message={`plyprint could not read ${part} on this page. Lichess may have changed it.`} />
);

/** Why there is nothing to show yet. */
export function Pending({ trouble, otherwise }: { trouble?: Trouble; otherwise: string }) {
  const ownerUnknown = trouble?.code === "owner_unknown";
  const message = ownerUnknown
    ? "Log in to Lichess, or say on your plyprint server’s home page who you are."
    : trouble?.message;
  return <Notice message={message ?? otherwise} signIn={trouble?.code === "sign_in"} />;
}
