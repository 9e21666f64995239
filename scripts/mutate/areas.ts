interface Area {
  mutated: string[];
  /** Beside those in `test/verdicts/`, in the folder of the area's name. None may start a service. */
  tests: string[];
}

const GUARD_TESTS = [
  "test/verdicts/{policy,tighten}/*.test.ts",
  "test/guard/{compare,displacement,effects,replay,review,workers}.test.ts",
  "test/accepted/matching.test.ts",
];

/** By the name that `scripts/mutate.ts` takes. */
export const AREAS: Record<string, Area> = {
  explore: { mutated: ["src/explore/**/*.ts"], tests: ["test/explore/names.test.ts"] },
  upgrade: { mutated: ["src/upgrade/*.ts"], tests: [] },
  effects: { mutated: ["src/effects/*.ts"], tests: ["test/effects/pins.test.ts"] },
  criteria: {
    mutated: ["src/criteria/*.ts"],
    tests: [
      "test/rules/!(long-values).test.ts",
      "test/queries/pins.test.ts",
      "test/accepted/matching.test.ts",
      "test/verdicts/rules/failed-calls.test.ts",
    ],
  },
  rules: {
    mutated: [
      "src/rules/{effects,effect-notes,explore,race,owner,drain,redelivery}.ts",
      "src/rules/{stray-write,takeover,forgery,unbounded}.ts",
      "src/rules/{migration,migration-advice,old-code,workers,stakes}.ts",
    ],
    tests: ["test/rules/!(long-values).test.ts", "test/accepted/matching.test.ts"],
  },
  policy: {
    mutated: ["src/policy/*.ts", "src/guard/compare/*.ts", "src/steps/request/effects-policy.ts"],
    tests: GUARD_TESTS,
  },
  tighten: {
    mutated: ["src/project/keys/{config,service,workers,commands,dependency,ignore-effects,stranger,rules}.ts"],
    tests: GUARD_TESTS,
  },
};
