/** Eight-bit weights first, under the names that Transformers.js and Sentence Transformers give them. */
const WEIGHTS = [
  'model_quantized',
  ...(process.arch === 'arm64' ? ['model_qint8_arm64'] : []),
  'model_quint8_avx2',
  'model_int8',
  'model',
].flatMap((name) => [`onnx/${name}.onnx`, `${name}.onnx`]);

export const FILES = {
  tokenizer: 'tokenizer.json',
  tokenizerConfig: 'tokenizer_config.json',
  pooling: '1_Pooling/config.json',
  prompts: 'config_sentence_transformers.json',
};

/** Those of a model's files that dreamd reads, with the weights first. */
export function filesToUse(exists: (path: string) => boolean): [weights: string, ...others: string[]] {
  const weights = WEIGHTS.find(exists);
  if (!weights) throw new Error('it has no ONNX weights, such as onnx/model.onnx');
  if (!exists(FILES.tokenizer)) throw new Error(`it has no ${FILES.tokenizer}`);
  return [weights, ...Object.values(FILES).filter(exists)];
}
