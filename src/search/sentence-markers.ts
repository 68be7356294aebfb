// Words that show what a sentence does, whatever its subject. They are matched in folded text, so Chinese is Simplified.

const MARKERS = {
  /** It gives a cause or a reason. */
  reason:
    /\b(?:because|since|caus(?:e|es|ed|ing)|reason|that's why|due to|so that|which means|otherwise|(?:problem|issue|bug|culprit)(?: is| was|\W{0,3}:)|found (?:it|the))\b|因为|原因|根因|导致|所以|问题[是在出]|ため|ので|理由|によ[りる]/,
  /** It says what was done about something. */
  outcome:
    /\b(?:fix|fixed|fixes|solution|solved|resolved|now|instead|changed|added|removed|replaced|switched|renamed|moved|done)\b|修[复正好法]|改[为成用]|解[决法]|完成|现在|加[了上入]|移除|変更|追加|対[応应]|しました/,
  /** The person says that it did not help. */
  complaint:
    /\b(?:still|same (?:error|issue|problem)|(?:did|does|is)(?: not|n't|nt) (?:work|help|fix)\w*|not working|no luck|nope)\b|还是|仍然|依然|没用|不行|まだ|直っていな/,
};

export const hasMarker = (folded: string, kind: keyof typeof MARKERS): boolean => MARKERS[kind].test(folded);
