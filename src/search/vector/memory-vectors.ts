export { deleteMemoryVectors, digestsWithVectors, vectorsOfDigests } from '../../storage/memory-vectors.js'; // MOVED
