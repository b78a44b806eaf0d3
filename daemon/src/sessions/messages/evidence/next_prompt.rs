//! After the Enter of one line of a message, tells a prompt for the next line from a new question.

use super::ScreenText;

impl ScreenText {
    /// Whether the program, given Enter on the screen `entered`, asks for more of the same: with
    /// the prompt that it had on the screen `prompted`, or with a bare one such as `...`.
    pub fn prompts_again(&self, prompted: &Self, entered: &Self) -> bool {
        let words =
            |screen: &Self| screen.before_cursor.replace(|c: char| !c.is_alphanumeric(), "");
        let is_alone = self.rows_new_since(entered).all(|row| *row == self.before_cursor);
        if self.before_cursor.is_empty() {
            return is_alone && prompted.before_cursor.is_empty();
        }
        self.before_cursor == prompted.before_cursor
            || is_alone && (words(self).is_empty() || words(self) == words(prompted))
    }
}
