// What a download costs, and the limits under which the user agrees to it.
import { useState } from "preact/hooks";
import type { Choices, CostQuestion, FileChoices } from "../api/torrents";
import { creditsText, numberText, percentText, priceText } from "../look/words";
import { useAnswer } from "../state/asking";
import { useMirror } from "../state/mirror";
import { credits, NumberField, price as priceRange } from "../widgets/fields";
import { Button, Hint, Notice, Problem } from "../widgets/parts";

/** `question` is null for a torrent that costs nothing. */
export function useQuote(question: CostQuestion | null, firstLimit: number) {
  const [limit, setLimit] = useState(firstLimit);
  const [ownBudget, setOwnBudget] = useState<number>();
  const maxPrice = Number.isSafeInteger(limit) && limit >= 0 ? limit : firstLimit;
  const answer = useAnswer("torrent-cost", question && { ...question, maxPrice });
  return {
    cost: answer.reply,
    problem: answer.problem,
    /** Nobody agrees to a budget that is about to change. */
    isReady: question === null || answer.isCurrent,
    limit: { value: limit, set: setLimit },
    budget: { value: ownBudget ?? answer.reply?.budget ?? 0, set: setOwnBudget },
    /** A budget that is named is for the torrent's whole life. The daemon's own follows the files that are wanted. */
    choices: (spent: number): Choices => ({
      budget: ownBudget === undefined ? null : spent + ownBudget,
      maxPrice: limit === firstLimit ? undefined : limit,
    }),
  };
}

export type Quote = ReturnType<typeof useQuote>;

/** The files that the user has left out. */
export function useFileChoice(firstUnwanted: number[] = []) {
  const [unwanted, setUnwanted] = useState<ReadonlySet<number>>(new Set(firstUnwanted));
  return {
    unwanted,
    isWanted: (file: number) => !unwanted.has(file),
    onTick: (files: number[], isWanted: boolean) => {
      const next = new Set(unwanted);
      for (const file of files) {
        if (isWanted) next.delete(file);
        else next.add(file);
      }
      setUnwanted(next);
    },
    choices: (count: number): FileChoices =>
      unwanted.size === 0
        ? { "files-wanted": "all" }
        : { "files-unwanted": "all", "files-wanted": [...Array(count).keys()].filter((file) => !unwanted.has(file)) },
  };
}

function Figure(props: { title: string; amount: number; note: string; tone?: string }) {
  return (
    <div role="group" aria-label={props.title}>
      <Hint>{props.title}</Hint>
      <strong class={props.tone}>{creditsText(props.amount)}</strong>
      <Hint>{props.note}</Hint>
    </div>
  );
}

export function CostFigures({ cost, most, note }: { cost: number; most: number; note: string }) {
  const { wallet } = useMirror();
  const balance = wallet.member ? wallet.total : 0;
  return (
    <>
      <div class="figures">
        <Figure title="Cost" amount={cost} note={note} tone="spent" />
        <Figure title="The most it can cost" amount={most} note="its budget" />
        <Figure
          title="You have"
          amount={balance}
          note={balance >= most ? `leaves at least ${numberText(balance - most)}` : "less than the budget"}
        />
      </div>
      {cost > balance && (
        <Notice tone="warning">
          You are {creditsText(cost - balance)} short. If your credits run out, the download waits until you earn more
          by seeding.
        </Notice>
      )}
    </>
  );
}

export function CostPanel({ quote }: { quote: Quote }) {
  const { cost, limit, budget } = quote;
  if (!cost) return <Problem text={quote.problem} />;
  const price = cost.price ?? 0;
  if (price === 0) return <Notice tone="earned">It is free for members, and spends none of your credits.</Notice>;
  return (
    <div class="card cost stack">
      <CostFigures cost={cost.cost} most={budget.value || 0} note={`at ${priceText(price)}`} />
      <div class="pair">
        <NumberField label="Budget" bound={budget} range={credits} />
        <NumberField label="Price limit" bound={limit} range={priceRange} />
      </div>
      <Problem text={quote.problem} />
      {price > limit.value ? (
        <Notice tone="warning" actions={<Button label="Accept this price" action={() => limit.set(price)} />}>
          The price is above your limit, so the torrent will wait for a cheaper seller.
        </Notice>
      ) : cost.cost > budget.value ? (
        <Notice tone="warning">
          The budget buys about {percentText(budget.value / cost.cost)} of it. When that is spent, the torrent waits for
          you.
        </Notice>
      ) : (
        <Hint>Quid takes free pieces first, swaps pieces where it can, and buys only the rest.</Hint>
      )}
    </div>
  );
}
