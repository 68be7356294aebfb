export const syncOperations = [] as const;
