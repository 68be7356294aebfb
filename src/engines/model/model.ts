export type Model = Record<string, never>;
