// NIP-17 by nostr-tools. Reads a JSON list of jobs, and prints the list of their results.
//   {"secret", "open": <wrap>}                        gives the message inside
//   {"secret", "to", "text", "tags"?, "as"?, "at"?}   gives a wrap; `as` claims another author
import { readFileSync } from "node:fs";
import { getEventHash, nip59, verifyEvent } from "nostr-tools";

function run(job) {
  const secret = Uint8Array.from(Buffer.from(job.secret, "hex"));
  if (job.open) {
    const message = nip59.unwrapEvent(job.open, secret);
    if (!verifyEvent(job.open) || message.id !== getEventHash(message)) throw Error("not authentic");
    return message;
  }
  const tags = [["p", job.to], ...(job.tags ?? [])];
  const when = job.at ? { created_at: job.at } : {};
  const message = nip59.createRumor({ kind: 14, tags, content: job.text, ...when }, secret);
  if (job.as) {
    message.pubkey = job.as;
    message.id = getEventHash(message);
  }
  return nip59.createWrap(nip59.createSeal(message, secret, job.to), job.to);
}

console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(run)));
