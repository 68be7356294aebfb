const PATHS = {
  memories: 'M6 3h12v18l-6-4.5L6 21z',
  context: 'M8 4H5v16h3M16 4h3v16h-3M9 9h6M9 12h6M9 15h3',
  dreams: 'M20.5 14.2A8.7 8.7 0 1 1 9.8 3.5a7 7 0 0 0 10.7 10.7z',
  wiki: 'M12 6c-2-1.5-5-2-9-2v14c4 0 7 .5 9 2 2-1.5 5-2 9-2V4c-4 0-7 .5-9 2zm0 0v14',
  sessions: 'M4 4h16v12H10l-6 4.5zM8 8.5h8M8 12h5',
  review: 'M3 13l3-8h12l3 8v6H3zm0 0h5l1.5 3h5l1.5-3h5',
  history: 'M4 12a8.2 8.2 0 1 0 2.5-5.9L4 8.5M4 4v4.5h4.5M12 8v4.5l3 1.5',
  activity: 'M5 20v-8M12 20V4M19 20V9',
  pin: 'M9 4h6l-.5 6 3.5 4H6l3.5-4zM12 14v7',
  check: 'M5 12.5l4.5 4.5L19 7.5',
  plus: 'M12 5v14M5 12h14',
  back: 'M14.5 6l-6 6 6 6',
};

export type IconName = keyof typeof PATHS;

export const Icon = ({ name }: { name: IconName }) => (
  <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
    <path d={PATHS[name]} />
  </svg>
);
