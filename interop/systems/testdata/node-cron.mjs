// Answers the questions of oracle_test.go with node-cron.
import { createInterface } from 'node:readline';
import cron from 'node-cron';

function answer(timezone, froms, text) {
  let task;
  try {
    task = cron.createTask(text, () => {}, { timezone });
  } catch {
    return 'refused';
  }
  task.destroy();
  return froms.map((from) => {
    try {
      return task.timeMatcher.getNextMatch(new Date(1000 * from)) / 1000;
    } catch {
      return 0; // it throws after searching for 100 years
    }
  }).join();
}

for await (const line of createInterface({ input: process.stdin })) {
  const [zone, froms, ...text] = line.split(';');
  console.log(answer(zone, froms.split(','), text.join(';')));
}
