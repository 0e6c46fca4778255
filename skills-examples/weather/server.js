import { Refusal, serve } from '../serve.js';

const { WEATHER_API_KEY, WEATHER_BASE_URL = 'https://api.openweathermap.org' } = process.env;

serve(async ({ city }) => {
  if (!WEATHER_API_KEY) throw new Refusal(503, 'WEATHER_API_KEY is not set: see skills-examples/README.md.');
  const url = new URL('/data/2.5/weather', WEATHER_BASE_URL);
  url.search = new URLSearchParams({ q: city, units: 'metric', appid: WEATHER_API_KEY }).toString();

  const response = await fetch(url, { signal: AbortSignal.timeout(4000), redirect: 'error' });
  if (response.status === 404) throw new Refusal(422, `The provider knows no city called ${city}.`);
  if (response.status === 429) throw new Refusal(503, "The provider's quota is spent.");
  if (!response.ok) throw new Refusal(502, `The provider answered ${response.status}.`);

  const { name, main, weather } = await response.json();
  return {
    city: name,
    celsius: main.temp,
    humidityPercent: main.humidity,
    conditions: weather.map(({ description }) => description).join(', '),
  };
});
