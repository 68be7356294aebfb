export const webOperations = [] as const;
