/** `npm run generate`: writes the JSON Schemas and the manual's reference tables from the definitions that the code uses. */
import { writeFileSync } from "node:fs";
import { generatedFiles } from "./generate/files.js";

for (const [file, text] of generatedFiles()) writeFileSync(file, text);
