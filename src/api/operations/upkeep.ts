export const upkeepOperations = [] as const;
