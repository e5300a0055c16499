import pieces from "@lichess-org/chessground/assets/chessground.cburnett.css";
import type { ComponentChildren } from "preact";
import { useErrorBoundary, useState } from "preact/hooks";
import components from "../../../components/components.css";
import match from "../../../components/master-match.css";
import { saveSettings } from "../../settings";
import { useSettings } from "../../useSettings";
import type { Page } from "../lichess/page";
import { GamePanel } from "./GamePanel";
import { LinePanel } from "./LinePanel";
import { ProfileCard } from "./ProfileCard";
import frame from "./panel.css";
import { type BoardProps, Notice, OptionsButton, Unreadable } from "./parts";

const STYLES = [pieces, components, match, frame].join("\n");

interface Props extends Pick<BoardProps, "board" | "line" | "setCleared"> {
  page: Page;
  visible: boolean;
  /** There is room for the first lines only. */
  cramped: boolean;
}

export function Panel({ page: { subject, claims, light }, visible, cramped, ...boardProps }: Props) {
  const settings = useSettings();
  const [enlarged, setEnlarged] = useState(false);
  if (!subject || !settings) return null;
  const setting = subject.kind === "profile" ? "profileCollapsed" : "gameCollapsed";
  const open = !settings[setting];
  const common = { claims, settings, shown: open && visible };
  const classes = ["panel", `on-${subject.kind}`, light ? "light" : "dark", open && cramped && enlarged && "enlarged"];
  return (
    <section class={classes.filter(Boolean).join(" ")} aria-label="plyprint" lang="en" dir="ltr">
      <style>{STYLES}</style>
      <header>
        <button type="button" class="fold" aria-expanded={open} onClick={() => saveSettings({ [setting]: open })}>
          <Logo />
          plyprint
        </button>
        {open && cramped && (
          <button type="button" class="link" onClick={() => setEnlarged(!enlarged)}>
            {enlarged ? "Less" : "More"}
          </button>
        )}
        {open && <OptionsButton class="dim small">Options</OptionsButton>}
      </header>
      <div class="content" hidden={!open}>
        <Guarded key={settings.server}>
          {subject.kind === "game" && <GamePanel key={subject.id} {...common} {...boardProps} {...subject} />}
          {subject.kind === "line" && <LinePanel {...common} {...boardProps} {...subject} />}
          {subject.kind === "profile" && <ProfileCard key={subject.name} {...common} name={subject.name} />}
          {subject.kind === "unreadable" && <Unreadable part={subject.part} />}
        </Guarded>
      </div>
    </section>
  );
}

const Logo = () => (
  <svg class="logo" viewBox="3 2 26 27" aria-hidden="true">
    <path d="M6.5 19v-3.5a9.5 9.5 0 0 1 19 0V21M10 25c1-2.5 1.2-5 1.2-9.5a4.8 4.8 0 0 1 9.6 0c0 4.5-.1 7-.8 10M16 15.5c0 5-.2 8-1 11" />
  </svg>
);

/** A view that fails leaves a message, and none of what it showed. */
function Guarded({ children }: { children: ComponentChildren }) {
  const [error] = useErrorBoundary((error) => console.warn("plyprint:", error));
  if (!error) return <>{children}</>;
  return <Notice message="plyprint could not show what the server sent. Bring both up to date, and reload the page." />;
}
