import { afterEveryRender, Directive, ElementRef, inject } from '@angular/core';

/** Gives each cell its column's name, which the stylesheet shows on a phone. */
@Directive({ selector: 'table[twTable]', host: { class: 'table' } })
export class Table {
  constructor() {
    const table = inject<ElementRef<HTMLTableElement>>(ElementRef).nativeElement;
    afterEveryRender(() => {
      const labels = Array.from(table.querySelectorAll('th'), ({ textContent }) => textContent.trim());
      for (const cell of table.querySelectorAll('td')) {
        if (cell.dataset['label'] !== labels[cell.cellIndex]) cell.dataset['label'] = labels[cell.cellIndex];
      }
    });
  }
}
