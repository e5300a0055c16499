// The script of every page. The server's shell says which page it is, in #app.
import "@lichess-org/chessground/assets/chessground.base.css";
import "@lichess-org/chessground/assets/chessground.brown.css";
import "@lichess-org/chessground/assets/chessground.cburnett.css";
import "../components/components.css";
import "./site.css";
import { render } from "preact";
import { Account, useViewer } from "./account";
import { GamePage } from "./game/GamePage";
import { HomePage } from "./home/HomePage";
import { PlayPage } from "./play/PlayPage";
import { ProfilePage } from "./profile/ProfilePage";
import { ReviewsPage } from "./reviews/ReviewsPage";

function App({ page, values, corner }: { page?: string; values: never; corner: Element }) {
  const viewer = useViewer();
  return (
    <>
      <Account {...viewer} corner={corner} />
      {page === "home" && <HomePage />}
      {page === "game" && <GamePage id={values} />}
      {page === "profile" && <ProfilePage name={values} {...viewer} />}
      {page === "play" && <PlayPage limits={values} />}
      {page === "reviews" && <ReviewsPage />}
    </>
  );
}

const [app, corner] = [document.getElementById("app"), document.getElementById("account")];
if (app && corner) {
  render(
    <App page={app.dataset.page} values={JSON.parse(app.dataset.values ?? "null") as never} corner={corner} />,
    app,
  );
}
