export interface Example {
  features: Map<string, number>;
  /** From 0 to 1. */
  label: number;
  /** How much it counts. */
  share: number;
}

const STEPS = 100;
const RATE = 0.15;
/** Pulls weights towards zero, so that a feature must earn its weight. */
const SHRINKAGE = 0.002;

/** Logistic regression on the named features, by gradient descent with RMSProp steps. It is deterministic. */
export function fitLogistic(examples: Example[], names: string[]): Record<string, number> {
  const parameters = new Map(names.map((name) => [name, { name, weight: 0, slope: 0, square: 0 }]));
  const total = examples.reduce((sum, { share }) => sum + share, 0);
  const rows = examples.map(({ features, label, share }) => ({
    label,
    share: share / total,
    inputs: [...features].flatMap(([name, value]) => {
      const parameter = parameters.get(name);
      return parameter && value ? { parameter, value } : [];
    }),
  }));
  for (let step = 0; step < STEPS; step++) {
    for (const each of parameters.values()) each.slope = each.name === 'bias' ? 0 : each.weight * SHRINKAGE;
    for (const { inputs, label, share } of rows) {
      const score = inputs.reduce((sum, { parameter, value }) => sum + parameter.weight * value, 0);
      const error = (1 / (1 + Math.exp(-score)) - label) * share;
      for (const { parameter, value } of inputs) parameter.slope += error * value;
    }
    for (const each of parameters.values()) {
      each.square = 0.9 * each.square + 0.1 * each.slope ** 2;
      each.weight -= (RATE * (1 - step / STEPS) ** 2 * each.slope) / (Math.sqrt(each.square) + 1e-9);
    }
  }
  return Object.fromEntries([...parameters.values()].map(({ name, weight }) => [name, weight]));
}
