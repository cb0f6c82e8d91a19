import type { ComponentType } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { useIntake } from "../adding/intake";
import { isLoggedIn } from "../api/client";
import { BrowsePage } from "../community/browse";
import { complaint, sentence } from "../look/words";
import { RssPage } from "../rss/page";
import { SettingsPage } from "../settings/page";
import { MirrorContext, useDaemon, useMirror } from "../state/mirror";
import { type Page, type Query, route } from "../state/route";
import { useStore } from "../state/store";
import { TorrentsPage } from "../torrents/page";
import { WalletPage } from "../wallet/page";
import { Overlay } from "../widgets/dialog";
import { Menus } from "../widgets/menu";
import { Button, Empty, Notice } from "../widgets/parts";
import { LogPage } from "./log";
import { Login } from "./login";
import { Sidebar } from "./sidebar";
import { StatusBar } from "./status_bar";

const pages: Record<Page, ComponentType<{ query: Query }>> = {
  torrents: TorrentsPage,
  browse: BrowsePage,
  wallet: WalletPage,
  rss: RssPage,
  settings: SettingsPage,
  log: LogPage,
};

function Shell({ problem }: { problem?: string }) {
  const { page, query } = useStore(route);
  const { facts } = useMirror();
  const View = Object.hasOwn(pages, page) ? pages[page as Page] : TorrentsPage;
  const trouble = problem
    ? `${problem} The page shows what it last said, and keeps trying.`
    : sentence(facts["store-error"]);
  useIntake();
  return (
    <div class="shell">
      <Sidebar />
      <div class="trouble">{trouble && <Notice tone="danger">{trouble}</Notice>}</div>
      <View query={query} />
      <StatusBar isConnected={!problem} />
      <Menus />
      <Overlay />
    </div>
  );
}

function Session() {
  const { mirror, problem } = useDaemon();
  if (!mirror)
    return (
      <Empty
        glyph="clock"
        title={problem ? "Not connected" : "Connecting…"}
        text={problem ?? "Your torrents appear once the daemon answers."}
      />
    );
  return (
    <MirrorContext.Provider value={mirror}>
      <Shell problem={problem} />
    </MirrorContext.Provider>
  );
}

export function App() {
  const loggedIn = useStore(isLoggedIn);
  const [error] = useErrorBoundary((caught) => reportError(caught)) as [unknown, unknown];
  if (error) {
    return (
      <Empty glyph="alert" title="The page has met an error" text={`${complaint(error)} Your torrents go on.`}>
        <Button label="Load it again" look="primary" action={() => location.reload()} />
      </Empty>
    );
  }
  return loggedIn ? <Session /> : <Login />;
}
