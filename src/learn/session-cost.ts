import { estimateTokens } from '../llm/tokens.js';
import type { Message } from '../storage/messages/types.js';
import { byteLength } from '../text/strings.js';
import { DigestEntries, mayTeach } from './digest.js';
import { DIGEST_BYTES } from './extractors/model.js';

/** The instructions, the notes in view and the answer, with a share for second tries. */
const TOKENS_PER_CALL = 5000;

/** About how many tokens a model takes to read one session. It goes by the digest, which is what would be sent. */
export class SessionCost {
  private readonly entries = new DigestEntries();
  private digest = { bytes: 0, tokens: 0 };
  private needsCall = false;

  add(message: Message): void {
    const entry = this.entries.of(message);
    this.digest = { bytes: this.digest.bytes + byteLength(entry), tokens: this.digest.tokens + estimateTokens(entry) };
    this.needsCall ||= mayTeach(message);
  }

  get tokens(): number {
    const calls = Math.ceil(this.digest.bytes / DIGEST_BYTES.most);
    return this.needsCall ? this.digest.tokens + calls * TOKENS_PER_CALL : 0;
  }
}
