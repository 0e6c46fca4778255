import { Refusal, serve } from '../serve.js';

/** What the payments are worth today. It falls as the rate rises, so bisection finds the one rate that fits. */
const presentValue = (rate, months, payment) => (payment * -Math.expm1(-months * Math.log1p(rate))) / rate;

serve(({ principalCents, termMonths, paymentCents }) => {
  const totalInterestCents = paymentCents * termMonths - principalCents;
  if (totalInterestCents < 0) throw new Refusal(422, 'The payments add up to less than the principal.');

  let [low, high] = [0, paymentCents / principalCents];
  for (let step = 0; step < 100; step++) {
    const middle = (low + high) / 2;
    if (presentValue(middle, termMonths, paymentCents) > principalCents) low = middle;
    else high = middle;
  }
  return { annualRate: Number((12 * low).toFixed(4)), totalInterestCents };
});
