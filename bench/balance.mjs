// The baseline for `krog balance`: the same two-filter REQ and the same signatures, by nostr-tools.
// Usage: node balance.mjs KEY CIRCLE SIGNER,... RELAY...
import { createHash } from 'node:crypto';
import { createRequire } from 'node:module';

const require = createRequire(new URL('../tests/outside-relay/', import.meta.url));
const { getEventHash } = require('nostr-tools/pure');
const { SimplePool, useWebSocketImplementation } = require('nostr-tools/pool');
const { schnorr } = require('@noble/curves/secp256k1.js');
useWebSocketImplementation(require('ws'));

const [key, circle, signerList, ...relays] = process.argv.slice(2);
const signers = signerList.split(',');
const bytes = hex => Buffer.from(hex, 'hex');

function hasQuorum(block) {
  const digest = getEventHash({ ...block, tags: block.tags.filter(([name]) => name !== 'qs') });
  const message = createHash('sha256').update(`lb-block/3|${digest}`).digest();
  const valid = block.tags.filter(([name, signer, signature]) =>
    name === 'qs' && signers.includes(signer) && schnorr.verify(bytes(signature), message, bytes(signer)));
  return 3 * valid.length > 2 * signers.length;
}

// The pool checks each event's own signature, once.
const pool = new SimplePool();
const common = { kinds: [43911], authors: signers, limit: 1 };
const filters = [{ ...common, '#p': [key] }, { ...common, '#c': [circle] }];
const blocks = [];
await new Promise(oneose =>
  pool.subscribeMap(relays.flatMap(url => filters.map(filter => ({ url, filter }))),
    { onevent: block => blocks.push(block), oneose }));

const lines = blocks.filter(hasQuorum).flatMap(block => JSON.parse(block.content).lines);
console.log(lines.find(line => line.acct === key).bal);
process.exit(0);
