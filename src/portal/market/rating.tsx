import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Detail, Summary } from '../../api/market.ts';
import { messageOf } from '../../api/problem.ts';
import { count, sentence } from '../format.ts';
import { request } from '../http.ts';
import { Card } from '../parts/layout.tsx';
import { address } from '../route.ts';

export function ratingText({ average, count: ratings }: Summary['rating']): string {
  return average === null ? 'Not rated' : `★ ${average.toFixed(1)} from ${count(ratings, 'rating')}`;
}

export function Rating({ item, onRated }: { item: Detail; onRated: () => void }): VNode {
  const [error, setError] = useState<string>();

  async function rate(stars: number): Promise<void> {
    const path = address(['market', 'packages', item.name, 'rating']);
    try {
      await request(path, { method: 'PUT', body: JSON.stringify({ stars }) });
      setError(undefined);
      onRated();
    } catch (reason) {
      setError(messageOf(reason));
    }
  }

  return (
    <Card title="Rating" aside={<span role="status">{ratingText(item.rating)}</span>}>
      <div class="row" role="group" aria-label="Your rating">
        <span class="muted grow">Your rating</span>
        {[1, 2, 3, 4, 5].map((stars) => (
          <button
            key={stars}
            class="star"
            aria-label={count(stars, 'star')}
            aria-pressed={stars === item.myRating}
            onClick={() => void rate(stars)}
          >
            {stars <= (item.myRating ?? 0) ? '★' : '☆'}
          </button>
        ))}
      </div>
      {error && (
        <p class="notice bad" role="alert">
          {sentence(error)}
        </p>
      )}
    </Card>
  );
}
