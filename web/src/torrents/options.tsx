import { change } from "../api/client";
import type { Torrent, TorrentFields } from "../api/torrents";
import { creditsText } from "../look/words";
import { getFields } from "../state/asking";
import { useMirror } from "../state/mirror";
import { Dialog, openDialog } from "../widgets/dialog";
import { credits, Flag, LimitField, price, Section, SelectField, speed, switched, useDraft } from "../widgets/fields";
import { Hint } from "../widgets/parts";
import { selectionOf, subjectOf } from "./dialogs";

const limitFields = [
  "freeRate",
  "sequentialDownload",
  "bandwidthPriority",
  "downloadLimit",
  "downloadLimited",
  "uploadLimit",
  "uploadLimited",
] as const;
const optionFields = [
  ...limitFields,
  "budget",
  "maxPrice",
  "price",
  "ownBudget",
  "ownMaxPrice",
  "ownPrice",
  "spent",
  "isPrivate",
  "mode",
] as const;

/** It shows the first torrent's choices, and gives all of them those that the user changes. */
function Options({
  torrents,
  found,
}: {
  torrents: Torrent[];
  found: Pick<TorrentFields, (typeof optionFields)[number]>;
}) {
  const { wallet, facts } = useMirror();
  const { changes, field } = useDraft({
    ...found,
    budget: found.ownBudget,
    maxPrice: found.ownMaxPrice,
    price: found.ownPrice,
  });
  // A price would cut a private tracker's torrent off from its peers.
  const maySell = wallet.member && (!found.isPrivate || found.mode !== "ordinary");
  return (
    <Dialog
      title="Budget, price and limits"
      subject={subjectOf(torrents)}
      verb="Save"
      isWide
      action={() => change("torrent-set", { ...selectionOf(torrents), ...changes })}
    >
      {wallet.member && (
        <Section title="Buying">
          <LimitField label="Budget" bound={field("budget")} range={credits} usual={found.budget} />
          <LimitField label="Price limit" bound={field("maxPrice")} range={price} usual={found.maxPrice} />
          <Hint>
            Spent so far: {creditsText(found.spent)}. Without ticks, a paid torrent may spend what its files cost at the
            price limit in your settings, and any other torrent spends nothing.
          </Hint>
        </Section>
      )}
      {maySell && (
        <Section title="Selling">
          <LimitField
            label="Ask my own price"
            bound={field("price")}
            range={price}
            usual={found.price ?? facts["standard-price"]}
          />
          {(found.mode !== "paid" || found.ownPrice !== null) && (
            <LimitField
              label="Serve others free at"
              bound={field("freeRate")}
              range={{ ...speed, min: 1 }}
              usual={100}
            />
          )}
          <Hint>A price makes a free torrent a paid one on this daemon, and 0 makes it free for members only.</Hint>
        </Section>
      )}
      <Section title="Transfer">
        <LimitField
          label="Limit download to"
          bound={switched(field("downloadLimit"), field("downloadLimited"))}
          range={speed}
          usual={found.downloadLimit || 100}
        />
        <LimitField
          label="Limit upload to"
          bound={switched(field("uploadLimit"), field("uploadLimited"))}
          range={speed}
          usual={found.uploadLimit || 100}
        />
        <SelectField
          label="Bandwidth priority"
          bound={field("bandwidthPriority")}
          options={[
            [-1, "Low"],
            [0, "Normal"],
            [1, "High"],
          ]}
        />
        <Flag label="Download in order, to watch or listen early" bound={field("sequentialDownload")} />
      </Section>
    </Dialog>
  );
}

export async function openOptions(torrents: Torrent[]) {
  openDialog(<Options torrents={torrents} found={await getFields(torrents[0]?.id ?? 0, optionFields)} />);
}
