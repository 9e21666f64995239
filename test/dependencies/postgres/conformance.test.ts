import { describe } from "vitest";
import { missing } from "../../support/needs.js";
import { conformance } from "../conformance.js";
import { connect } from "./support.js";

for (const provider of ["local", "embedded"] as const) {
  describe.skipIf(provider === "local" && missing("postgres"))(`postgres, ${provider}`, () => {
    conformance({
      entry: { type: "postgres", provider },
      errors: { "reject-new": /too many clients/, "read-only": /read-only transaction/, error: /Input\/output error/ },
      async connect({ url }) {
        const client = await connect(url);
        return {
          read: async () => (await client.query("SELECT note FROM notes LIMIT $1", [1])).rows[0]?.note,
          write: (note) =>
            client.query(
              `DROP TABLE IF EXISTS notes; CREATE TABLE notes AS SELECT ${client.escapeLiteral(note)} AS note`,
            ),
          close: () => client.end(),
        };
      },
    });
  });
}
