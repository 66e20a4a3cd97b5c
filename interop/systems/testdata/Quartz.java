import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.text.ParseException;
import java.util.Date;
import java.util.StringJoiner;
import java.util.TimeZone;
import org.quartz.CronExpression;

/** Answers the questions of oracle_test.go with the Quartz on the class path. */
public class Quartz {
    public static void main(String[] args) {
        var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        in.lines().map(line -> answer(line.split(";", 3))).forEach(System.out::println);
    }

    static String answer(String[] question) {
        CronExpression expression;
        try {
            expression = new CronExpression(question[2]);
        } catch (ParseException refusal) {
            return "refused";
        }
        expression.setTimeZone(TimeZone.getTimeZone(question[0]));
        var fires = new StringJoiner(",");
        for (String from : question[1].split(",")) {
            Date next = expression.getNextValidTimeAfter(new Date(1000 * Long.parseLong(from)));
            fires.add(Long.toString(next == null ? 0 : next.getTime() / 1000));
        }
        return fires.toString();
    }
}
