package library;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class LoansTest {
  @Test
  void lendsNewBooksForAWeek() {
    assertEquals(7, Loans.days(true));
  }
}
