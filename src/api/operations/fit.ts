export const fitOperations = [] as const;
