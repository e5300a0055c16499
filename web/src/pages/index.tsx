// The script of every page. The server's shell says which page it is, in #app.
import "@lichess-org/chessground/assets/chessground.base.css";
import "@lichess-org/chessground/assets/chessground.brown.css";
import "@lichess-org/chessground/assets/chessground.cburnett.css";
import "../components/components.css";
import "../components/master-match.css";
import "./site.css";
import { render } from "preact";
import { Account, useViewer } from "./account";
import { GamePage } from "./game/GamePage";
import { HomePage } from "./home/HomePage";
import { type Limits, PlayPage } from "./play/PlayPage";
import { ProfilePage } from "./profile/ProfilePage";
import { ReviewsPage } from "./reviews/ReviewsPage";

/** What the shell's `data-page` and `data-values` hold. */
type Shell =
  { page: "home" | "reviews" | "" } | { page: "game" | "profile"; values: string } | { page: "play"; values: Limits };

function App({ shell, corner }: { shell: Shell; corner: Element }) {
  const viewer = useViewer();
  return (
    <>
      <Account {...viewer} corner={corner} />
      {shell.page === "home" && <HomePage />}
      {shell.page === "game" && <GamePage id={shell.values} />}
      {shell.page === "profile" && <ProfilePage name={shell.values} {...viewer} />}
      {shell.page === "play" && <PlayPage limits={shell.values} />}
      {shell.page === "reviews" && <ReviewsPage />}
    </>
  );
}

const [app, corner] = [document.getElementById("app"), document.getElementById("account")];
if (app && corner) {
  const shell = { page: app.dataset.page, values: JSON.parse(app.dataset.values ?? "null") } as Shell;
  render(<App shell={shell} corner={corner} />, app);
}
