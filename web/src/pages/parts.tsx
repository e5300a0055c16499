// Small pieces that the pages share.
import { Chessground } from "@lichess-org/chessground";
import type { Api } from "@lichess-org/chessground/api";
import type { Config } from "@lichess-org/chessground/config";
import type { Key } from "@lichess-org/chessground/types";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

export const GAME_FILES = ".pgn,.txt,.ndjson,.json,.zip,.gz,.bz2,.zst";

export const squares = (uci?: string | null) => (uci ? ([uci.slice(0, 2), uci.slice(2, 4)] as [Key, Key]) : undefined);

interface BoardProps {
  /** With `movable`, it is a board to play on. */
  config: Config;
  label: string;
  /** These lie over the board. */
  children?: ComponentChildren;
}

export function Board({ config, label, children }: BoardProps) {
  const element = useRef<HTMLDivElement>(null);
  const ground = useRef<Api>();
  useLayoutEffect(() => {
    if (!element.current) return;
    ground.current = Chessground(element.current, {
      viewOnly: !config.movable,
      animation: { enabled: !matchMedia("(prefers-reduced-motion: reduce)").matches },
      drawable: { enabled: false },
      premovable: { enabled: false },
      ...config,
    });
    return ground.current.destroy;
  }, []);
  // Setting it again would take a piece out of the user's hand, so only a change does.
  useLayoutEffect(() => ground.current?.set(config), [JSON.stringify(config)]);
  // chessground remembers where it is on the screen, and a notice above may have moved it since.
  const remeasure = () => ground.current?.state.dom.bounds.clear();
  return (
    <div id="board" class="board" onPointerDownCapture={remeasure}>
      <div ref={element} role="img" aria-label={label} />
      {children}
    </div>
  );
}

export const Status = ({ message }: { message?: string | null | false }) =>
  message ? (
    <p id="status" class="notice" role="status">
      {message}
    </p>
  ) : null;

export const Problem = ({ message }: { message?: string | null | false }) =>
  message ? (
    <p id="problem" class="error" role="alert">
      {message}
    </p>
  ) : null;

/** A form's submit handler, which gets the form's fields. */
export const submitting = (action: (fields: FormData, form: HTMLFormElement) => unknown) => (event: SubmitEvent) => {
  event.preventDefault();
  const form = event.currentTarget as HTMLFormElement;
  void action(new FormData(form), form);
};

export const textOf = (fields: FormData, name: string) => String(fields.get(name) ?? "").trim();
