/** Why a tool will not do what the model asked. The model is told, and the dream goes on. */
export class Refusal extends Error {}
