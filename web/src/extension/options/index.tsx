import { render } from "preact";
import { useState } from "preact/hooks";
import { useAnswer, useSettings } from "../../shared/hooks";
import { ask } from "../messages";
import { connectionKey, type Settings } from "../settings";
import { Account } from "./Account";
import { Enrolment, Erasure } from "./OwnData";
import { Server } from "./Server";

function Options() {
  const settings = useSettings();
  return settings ? <Sections {...settings} /> : null;
}

function Sections(settings: Settings) {
  const [changes, setChanges] = useState(0);
  const claims = { viewer: settings.lastViewer ?? undefined };
  const me = useAnswer(`${connectionKey(settings)} ${claims.viewer} ${changes}`, () => ask("me", claims)).value;
  const own = { me, claims, changed: () => setChanges((before) => before + 1) };
  return (
    <>
      <Server server={settings.server} />
      <Account session={settings.session} me={me} />
      <Enrolment {...own} />
      <Erasure {...own} />
    </>
  );
}

render(<Options />, document.querySelector("main") ?? document.body);
