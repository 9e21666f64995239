import { Bucket, db, s3 } from "./stores.js";

await s3.putObject({ Bucket, Key: "cover.png", Body: "cover", ContentType: "image/png" });
await db?.query("CREATE TABLE photos (key text)");
await db?.end();
