import { type Clues, type Folder, guess, type Reader, type Variable } from "../clues.js";
import { byLikelihood, storesNamedIn } from "../stores.js";

const SETTINGS = /^src\/main\/resources\/(?:config\/)?application(?:-([\w-]+))?\.(?:properties|ya?ml)$/;

const BUILDS = [
  { file: "pom.xml", tool: "mvn", task: "-q -DskipTests package", jar: "target/*.jar" },
  { file: "build.gradle", tool: "gradle", task: "-q clean bootJar", jar: "build/libs/*.jar" },
  { file: "build.gradle.kts", tool: "gradle", task: "-q clean bootJar", jar: "build/libs/*.jar" },
];

/** Outside a cluster, the probes that a manifest names may be off. */
const PROBE_SWITCHES = ["ENABLED", "ADDADDITIONALPATHS"].map((name) => `MANAGEMENT_ENDPOINT_HEALTH_PROBES_${name}`);

/** The default profile's database, or else that of the profile whose database is likeliest. */
function databaseOf({ files, read }: Folder): Partial<Clues> {
  const named = files.flatMap((file) => {
    const [isSettings, profile] = SETTINGS.exec(file) ?? [];
    const scheme = isSettings && /^[^#\n]*\b(jdbc:(?:postgresql|mysql|mariadb)):/m.exec(read(file) ?? "")?.[1];
    return scheme ? storesNamedIn([scheme], file).map((store) => ({ ...store, profile, scheme })) : [];
  });
  const chosen = named.find(({ profile }) => !profile) ?? byLikelihood(named)[0];
  if (!chosen) return {};
  const { value, from, profile, scheme } = chosen;
  // Spring lays these over every settings file.
  const variables = ["URL", "USERNAME", "PASSWORD"].map(
    (part): Variable => ({
      name: `SPRING_DATASOURCE_${part}`,
      from,
      origin: "code",
      ...(part === "URL" && { scheme }),
    }),
  );
  const store = {
    value,
    from,
    doubt: profile && `only the profile ${profile} uses it, so that profile is made active`,
  };
  return {
    selected: [store],
    drivers: [store],
    variables,
    settings: profile ? [{ name: "SPRING_PROFILES_ACTIVE", value: profile, note: from }] : [],
  };
}

export const readSpring: Reader = (folder) => {
  const { files, read } = folder;
  const build = BUILDS.find(({ file }) => /spring-boot|springframework\.boot/.test(read(file) ?? ""));
  if (!build) return {};
  const { file, tool, task, jar } = build;
  const text = read(file) ?? "";
  const settings = files.flatMap((it) => (SETTINGS.test(it) ? (read(it) ?? "") : [])).join("\n");
  const database = databaseOf(folder);
  const isMoved = /context-path|base-path|management\.server\.port/.test(settings);
  const actuator = {
    value: { path: "/actuator/health" },
    from: file,
    doubt: isMoved ? "the settings move it" : undefined,
  };
  const hasActuator = text.includes("starter-actuator");
  const isParent = /<modules>/.test(text) || !files.some((it) => it.startsWith("src/"));
  return {
    ...database,
    start: [{ value: `java -jar ${jar}`, from: file, doubt: isParent ? "the jar may be that of a module" : undefined }],
    build: guess(`${files.includes(`${tool}w`) ? `./${tool}w` : tool} ${task}`, file),
    ready: hasActuator ? [actuator] : [],
    migratesAtStart: /flyway|liquibase|sql\.init\.mode=always|ddl-auto\W+(update|create)/.test(text + settings)
      ? [file]
      : [],
    settings: [
      { name: "SERVER_PORT", value: "${{ port }}", note: file },
      { name: "SERVER_ADDRESS", value: "127.0.0.1", note: "keeps drills off the network" },
      ...(hasActuator ? PROBE_SWITCHES.map((name) => ({ name, value: "true", note: "as in Kubernetes" })) : []),
      ...(database.settings ?? []),
    ],
  };
};
