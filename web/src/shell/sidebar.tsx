import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { logOut } from "../api/client";
import { type Glyph, Icon } from "../look/icons";
import { creditsText, numberText, plain } from "../look/words";
import { useMirror } from "../state/mirror";
import { address, type Page, type Query, route } from "../state/route";
import { isNarrow, useStore } from "../state/store";
import { groups, labelCounts } from "../torrents/filters";
import { onHold } from "../wallet/balance";
import { attempt } from "../widgets/toasts";
import { isDrawerOpen } from "./frame";

function Place(props: { page: Page; query?: Query; title: string; glyph: Glyph; tone?: string; count?: number }) {
  const { page, query = {}, count = 0 } = props;
  const here = useStore(route);
  const isHere =
    (here.page || "torrents") === page && here.query.group === query.group && here.query.label === query.label;
  return (
    <a class="place" href={address(page, query)} aria-current={isHere ? "page" : undefined}>
      <Icon glyph={props.glyph} tone={props.tone ?? "muted"} />
      <span>{props.title}</span>
      {count > 0 && <small>{numberText(count)}</small>}
    </a>
  );
}

function WalletCard() {
  const { wallet } = useMirror();
  return (
    <a
      class="card wallet-card"
      href={address("wallet")}
      aria-current={useStore(route).page === "wallet" ? "page" : undefined}
    >
      <span class="row">
        <Icon glyph="wallet" tone="accent" /> Wallet
      </span>
      {wallet.member && <strong>{creditsText(wallet.total)}</strong>}
      {!wallet.member ? (
        <small>Join a community</small>
      ) : wallet.notices.length > 0 ? (
        <small class="warning">Needs attention</small>
      ) : (
        onHold(wallet) > 0 && <small>{numberText(onHold(wallet))} on hold</small>
      )}
    </a>
  );
}

function Places() {
  const { torrents } = useMirror();
  const { counts, labels } = useMemo(() => {
    const all = [...torrents.values()];
    return { counts: groups.map(({ admits }) => all.filter(admits).length), labels: labelCounts(all) };
  }, [torrents]);
  return (
    <nav class="sidebar" aria-label="Views">
      <div class="brand">
        <img src="icon.svg" alt="" /> Quid
      </div>
      <WalletCard />
      <Place page="browse" title="Browse" glyph="compass" tone="accent" />
      <Place page="rss" title="RSS" glyph="rss" tone="spent" />
      <h2>Torrents</h2>
      {groups.map(({ key, title, glyph, tone }, index) => (
        <Place
          key={title}
          page="torrents"
          query={{ group: key }}
          title={title}
          glyph={glyph}
          tone={tone}
          count={counts[index]}
        />
      ))}
      {labels.length > 0 && <h2>Labels</h2>}
      {labels.map(([label, count]) => (
        <Place key={label} page="torrents" query={{ label }} title={plain(label)} glyph="label" count={count} />
      ))}
      <div class="last">
        <Place page="settings" title="Settings" glyph="settings" />
        <Place page="log" title="Log" glyph="log" />
        <button type="button" class="place" onClick={() => attempt(logOut)}>
          <Icon glyph="leave" tone="muted" />
          <span>Log out</span>
        </button>
      </div>
    </nav>
  );
}

function Drawer() {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const drawer = element.current;
    drawer?.showModal();
    return () => drawer?.close();
  }, []);
  const close = () => isDrawerOpen.set(false);
  return (
    <dialog ref={element} class="drawer" aria-label="Menu" onCancel={close} onClick={close}>
      <Places />
    </dialog>
  );
}

export function Sidebar() {
  const isOpen = useStore(isDrawerOpen);
  if (!useStore(isNarrow)) return <Places />;
  return isOpen ? <Drawer /> : null;
}
