import { change } from "../api/client";
import { Icon } from "../look/icons";
import { creditsText, numberText, rateText, sentence } from "../look/words";
import { useMirror } from "../state/mirror";
import { address } from "../state/route";
import { attempt } from "../widgets/toasts";

const reaches: Record<string, string | undefined> = {
  direct: "Reachable",
  "through-nat": "Behind a router",
  "outgoing-only": "Not reachable",
};

export function StatusBar({ isConnected }: { isConnected: boolean }) {
  const { facts, stats, wallet } = useMirror();
  const reach = reaches[stats.reach];
  const cap = facts["daily-cap"];
  const toggleSlowMode = () => change("session-set", { "alt-speed-enabled": !facts["alt-speed-enabled"] });
  return (
    <footer class="status-bar">
      <span class={`wide-only link-state ${isConnected ? "connected" : ""}`}>
        {isConnected ? `Connected to ${location.host}${facts.isolated ? ", isolated" : ""}` : "Not connected"}
      </span>
      {reach && (
        <a class="wide-only" href={address("settings", { tab: "Network" })} title={sentence(stats.reachMessage)}>
          <Icon
            glyph={stats.reach === "direct" ? "done" : "info"}
            tone={stats.reach === "direct" ? "earned" : "muted"}
          />
          {reach}
        </a>
      )}
      <span class="wide-only spacer" />
      {wallet.member && (
        <span class="wide-only muted spent-today">
          Spent today:{" "}
          {cap === null ? creditsText(stats.spentToday) : `${numberText(stats.spentToday)} of ${creditsText(cap)}`}
        </span>
      )}
      <span title="Down">
        <Icon glyph="down" tone="accent" />
        {rateText(stats.downloadSpeed)}
      </span>
      <span title="Up">
        <Icon glyph="up" tone="earned" />
        {rateText(stats.uploadSpeed)}
      </span>
      <button type="button" aria-pressed={facts["alt-speed-active"]} onClick={() => attempt(toggleSlowMode)}>
        <Icon glyph="gauge" />
        Slow mode
      </button>
    </footer>
  );
}
