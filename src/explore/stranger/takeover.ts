/** Whether a user who asks for the same new thing as the owner is given the owner's, as by an upsert on its name. */
import { snakeCase } from "../../match/words.js";
import type { RowEffect } from "../../model/effect.js";
import type { Reading } from "../../model/explore.js";
import { befalls, PROOFS, rowsAdded } from "../bystander.js";
import { bareName, isRow } from "../excuses.js";

const OWNER =
  /^((user|owner|author|creator|account|customer|member|seller|tenant|org(ani[sz]ation)?|team|workspace)(_id)?|created_by(_id)?)$/;

/** These go with whoever claimed them last, as a phone's push address does when another user signs in on it. */
const CHANGES_HANDS =
  /(device|installation|cache|(^|_)(lock|lease|bid|leader))s?$|(^|_)push|^cache_|device_(regist|subscri)/;

const isOwnerColumn = (name: string): boolean => OWNER.test(snakeCase(name));

/** The rows that were added in somebody's name. */
export function ownedRows(reading: Reading): RowEffect[] {
  return rowsAdded(reading).filter(
    (effect) =>
      !PROOFS.test(bareName(effect)) &&
      !CHANGES_HANDS.test(snakeCase(bareName(effect))) &&
      Object.entries(effect.row).some(([name, value]) => isOwnerColumn(name) && value !== null),
  );
}

/** What `later` does to take one of the `owned` rows from its owner. A count that both add to is still the first one's. */
export function takenIn(later: Reading, owned: RowEffect[]): RowEffect[] {
  const takes = ({ kind, before }: RowEffect): boolean =>
    kind === "removed" || Object.entries(before).some(([name, was]) => isOwnerColumn(name) && was !== null);
  return later.effects
    .filter(isRow)
    .filter((effect) => effect.kind !== "added" && takes(effect) && owned.some((row) => befalls(effect, row)));
}
