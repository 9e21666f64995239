/** Tells from words, schemes and ports which kind of store is meant, and from a variable's name which part of its address. */

/** The stores that firedrill can stand in for. */
export type StoreType = "postgres" | "mysql" | "redis" | "mongodb";

/** Words that stand for each store in a package's name, an image, a URL's scheme or a variable. */
const WORDS: [StoreType, RegExp][] = [
  ["postgres", /^(pg|pgx|pq|pgsql|postgres|postgresql|postgis|pgvector|timescaledb|psycopg2?|asyncpg|pg8000)$/],
  ["mysql", /^(mysql2?|mysqlclient|pymysql|aiomysql|asyncmy|mariadb|trilogy)$/],
  ["mongodb", /^(mongo|mongodb|mongoose|pymongo|mongoengine|motor|beanie)$/],
  ["redis", /^(rediss?|ioredis|aioredis|redigo|rediscache|valkeys?|bull|bullmq)$/],
];

/** Stores that have no dependency type of their own, and can only be warned about. */
const OTHER_WORDS: [string, RegExp][] = [
  ["AMQP", /^(amqps?|rabbit(mq)?)$/],
  ["Cassandra", /^(cassandra|scylla)$/],
  ["ClickHouse", /^clickhouse$/],
  ["CockroachDB", /^cockroach(db)?$/],
  ["CouchDB", /^couch(db|base)$/],
  ["DynamoDB", /^dynamo(db)?$/],
  ["Elasticsearch", /^(elastic(search)?|opensearch)$/],
  ["InfluxDB", /^influx(db)?$/],
  ["Kafka", /^kafka$/],
  ["Memcached", /^memcached?$/],
  ["NATS", /^nats$/],
  ["Neo4j", /^(neo4j|bolt)$/],
  ["Oracle", /^oracle$/],
  ["S3", /^(s3|minio)$/],
  ["SQL Server", /^(mssql|sqlserver)$/],
  ["SQLite", /^(sqlite3?|libsql)$/],
  ["Supabase", /^supabase$/],
];

export const USUAL_PORTS: Readonly<Record<string, number>> = {
  postgres: 5432,
  mysql: 3306,
  redis: 6379,
  mongodb: 27017,
  AMQP: 5672,
  Memcached: 11211,
  "SQL Server": 1433,
};

function firstNamed<T>(table: [T, RegExp][], text: string): T | undefined {
  const words = text.toLowerCase().split(/[^a-z\d]+/);
  return table.find(([, pattern]) => words.some((word) => pattern.test(word)))?.[0];
}

/** The store that a word of `text` stands for. */
export function storeNamedIn(text: string): StoreType | undefined {
  return firstNamed(WORDS, text);
}

/** Like `storeNamedIn`, for stores of every kind. */
export function anyStoreNamedIn(text: string): string | undefined {
  return storeNamedIn(text) ?? firstNamed(OTHER_WORDS, text);
}

/** `socket` is whatever leads to a server without a host: a Unix socket, or an entry of libpq's service file. */
export type Part =
  | "url"
  | "address"
  | "host"
  | "port"
  | "socket"
  | "user"
  | "password"
  | "database"
  | "sslmode"
  | "tls"
  | "bucket"
  | "key";

const PART_WORDS: [Part, string][] = [
  ["url", "UR[LI]S?|DSN|CONN(?:ECTION)?_?STR(?:ING)?"],
  ["address", "ADDR(?:ESS)?|ENDPOINT|NODES|BROKERS|SERVERS"],
  ["host", "HOST(?:NAME|ADDR|S)?|SERVER"],
  ["socket", "SOCKET(?:_PATH)?|UNIX_PORT|(?<=^PG_)SERVICE"],
  ["port", "(?:TCP_)?PORT"],
  ["user", "USER(?:_?NAME)?"],
  ["password", "PASS(?:WORD|WD)?|PWD"],
  ["database", "NAME|DB|DATABASE|DBNAME"],
  ["sslmode", "SSL_?MODE"],
];

const VARIANT = String.raw`UNPOOLED|NON_POOLING|DIRECT|READ|WRITE|R[OW]|REPLICA|PRIMARY|PROD(?:UCTION)?|DEV|TEST|STAGING|LOCAL|\d+`;
const ENDINGS = PART_WORDS.map(([part, words]) => ({ part, ending: new RegExp(`_(${words})(_(?:${VARIANT}))?$`) }));

/** `PGHOST` and `REDISPORT` have no separator. */
const GLUED = /^(PG|DB|MYSQL|REDIS|MONGO)(?=HOST|PORT|USER|PASS|DATABASE|NAME|SSLMODE|SERVICE)/;

export interface NameRole {
  part: Part;
  /** What the variables of one server share: `DB_*` for `DB_HOST` and `DB_PORT`. */
  family: string;
  /** `database` and `cache` stand for whichever store the project has of that kind. */
  kind?: "database" | "cache";
  /** Whether the store's word comes last. In `BULL_BOARD_PORT` it does not, and that is the port of something else. */
  isDirect: boolean;
}

function kindOf(family: string): NameRole["kind"] {
  if (/(^|_)(DB|DATABASE|DATASOURCE|SQL|SQLALCHEMY|TYPEORM|RDS)_/.test(family)) return "database";
  return /(^|_)(CACHE|BROKER)_/.test(family) ? "cache" : undefined;
}

/** `DB_HOST` for `db.host`. */
export function upperSnakeCase(name: string): string {
  return name.toUpperCase().replace(/[.-]/g, "_");
}

/** Which part of an address a variable holds, if it is named like one. */
export function readName(name: string): NameRole | undefined {
  const spaced = upperSnakeCase(name).replace(GLUED, "$1_");
  const { part, ending } = ENDINGS.find(({ ending }) => ending.test(spaced)) ?? {};
  if (!part || !ending) return undefined;
  const family = spaced.replace(ending, "_*$2");
  // Prisma's name for the address that migrations use.
  if (spaced === "DIRECT_URL") return { part, family, kind: "database", isDirect: true };
  const lastWord = /[^_]*_+\*/.exec(family)?.[0] ?? "";
  return { part, family, kind: kindOf(family), isDirect: !!(anyStoreNamedIn(lastWord) ?? kindOf(lastWord)) };
}
