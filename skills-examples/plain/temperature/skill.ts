export default ({ celsius }: { celsius: number }): { fahrenheit: number } => ({
  fahrenheit: Math.round((celsius * 1.8 + 32) * 100) / 100,
});
