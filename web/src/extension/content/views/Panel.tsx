import pieces from "@lichess-org/chessground/assets/chessground.cburnett.css";
import type { ComponentChildren } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { useSettings } from "../../../shared/hooks";
import { saveSettings } from "../../settings";
import type { MainBoard } from "../lichess/board";
import type { Page } from "../lichess/page";
import figures from "../styles/figures.css";
import frame from "../styles/frame.css";
import { GamePanel } from "./GamePanel";
import { Logo } from "./Logo";
import { ProfileCard } from "./ProfileCard";
import { Notice, OptionsButton } from "./parts";

const STYLES = [frame, figures, pieces].join("\n");

interface Props {
  page: Page;
  board: MainBoard | null;
  visible: boolean;
  /** The layer over the main board. */
  arrows: HTMLElement;
}

export function Panel({ page: { subject, claims, light }, board, visible, arrows }: Props) {
  const settings = useSettings();
  if (!subject || !settings) return null;
  const setting = subject.kind === "profile" ? "profileCollapsed" : "gameCollapsed";
  const open = !settings[setting];
  const common = { claims, settings, shown: open && visible };
  return (
    <section class={`panel on-${subject.kind} ${light ? "light" : "dark"}`} aria-label="plyprint" lang="en" dir="ltr">
      <style>{STYLES}</style>
      <header>
        <button type="button" class="fold" aria-expanded={open} onClick={() => saveSettings({ [setting]: open })}>
          <Logo />
          plyprint
        </button>
        {open && subject.kind !== "unknown" && <OptionsButton class="quiet">Options</OptionsButton>}
      </header>
      <div class="content" hidden={!open}>
        <Guarded key={settings.server}>
          {subject.kind === "game" && (
            <GamePanel key={subject.id} {...common} {...subject} board={board} arrows={arrows} />
          )}
          {subject.kind === "profile" && <ProfileCard key={subject.name} {...common} name={subject.name} />}
          {subject.kind === "unknown" && (
            <Notice message="plyprint does not recognise this page, so it shows nothing here. Lichess may have changed its layout." />
          )}
        </Guarded>
      </div>
    </section>
  );
}

/** A view that fails leaves a message, and none of what it showed. */
function Guarded({ children }: { children: ComponentChildren }) {
  const [error] = useErrorBoundary((error) => console.warn("plyprint:", error));
  if (!error) return <>{children}</>;
  return <Notice message="plyprint could not show what the server sent. Bring both up to date, and reload the page." />;
}
