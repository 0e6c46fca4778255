export default ({ title }) => {
  const unaccented = title.normalize('NFKD').replace(/\p{M}/gu, '');
  return { slug: (unaccented.toLowerCase().match(/[a-z0-9]+/g) ?? []).join('-') };
};
