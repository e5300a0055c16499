import { render } from "preact";
import { useState } from "preact/hooks";
import { Enrolment, Erasure } from "../../components/OwnData";
import { useAnswer } from "../../shared/hooks";
import { ask } from "../messages";
import { connectionKey, type Settings } from "../settings";
import { useSettings } from "../useSettings";
import { Account } from "./Account";
import { Server } from "./Server";

function Options() {
  const settings = useSettings();
  return settings ? <Sections {...settings} /> : null;
}

function Sections(settings: Settings) {
  const [changes, setChanges] = useState(0);
  const claims = { viewer: settings.lastViewer ?? undefined };
  const me = useAnswer(`${connectionKey(settings)} ${claims.viewer} ${changes}`, () => ask("me", claims)).value;
  const changed = () => setChanges((before) => before + 1);
  return (
    <>
      <Server server={settings.server} />
      <Account session={settings.session} me={me} />
      <section>
        <Enrolment
          me={me}
          setEnrolled={(enrolled) => ask(enrolled ? "enrol" : "withdraw", claims).then(changed)}
          search={() => ask("similar", claims)}
          linkTo={(name) => `https://lichess.org/@/${name}`}
        />
        {me && !me.name && (
          <p class="dim">{me.local ? "Open lichess.org while logged in, or sign in, first." : "Sign in first."}</p>
        )}
      </section>
      <section>
        <Erasure
          me={me}
          erase={() => ask("erase", claims).then(changed)}
          restore={() => ask("restore", claims).then(changed)}
        />
      </section>
    </>
  );
}

render(<Options />, document.querySelector("main") ?? document.body);
