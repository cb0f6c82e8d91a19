import { change } from "../api/client";
import type { Settings } from "../api/daemon";
import { Frame } from "../shell/frame";
import { useMirror } from "../state/mirror";
import { go, type Query } from "../state/route";
import { useSubmission } from "../widgets/dialog";
import { useDraft } from "../widgets/fields";
import { Button, Problem, Tabs } from "../widgets/parts";
import { tell } from "../widgets/toasts";
import { tabs } from "./tabs";

const tabNames = Object.keys(tabs) as (keyof typeof tabs)[];

export function SettingsPage({ query }: { query: Query }) {
  const { facts } = useMirror();
  const draft = useDraft<Settings>({
    ...facts,
    "max-price": facts["max-price-is-standard"] ? null : facts["max-price"],
  });
  const shown = tabNames.find((name) => name === query.tab) ?? "Downloads";
  const Tab = tabs[shown];
  const isChanged = Object.keys(draft.changes).length > 0;
  const { isBusy, problem, submit } = useSubmission(async () => {
    await change("session-set", draft.changes);
    draft.reset();
    tell("The settings are saved.");
  });
  return (
    <Frame title="Settings" look="sheet">
      <form class="card flush settings" onSubmit={submit}>
        <Tabs label="Settings" names={tabNames} shown={shown} onShow={(tab) => go("settings", { tab })}>
          <div class="stack">
            <Tab {...draft} />
          </div>
        </Tabs>
        {isChanged && (
          <footer>
            <Problem text={problem} />
            <Button label="Discard" action={draft.reset} />
            <button class="button primary" aria-busy={isBusy}>
              Save
            </button>
          </footer>
        )}
      </form>
    </Frame>
  );
}
